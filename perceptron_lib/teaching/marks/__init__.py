"""From scores to marks: lateness, feedback, the class report and the export."""
