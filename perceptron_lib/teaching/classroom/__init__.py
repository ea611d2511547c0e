"""The class folder and its gradebook. All that leans on nbgrader's insides is here."""
