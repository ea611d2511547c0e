"""The ways in which the course reaches a student: lab, lecture and handout."""
