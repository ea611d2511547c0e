"""The marking page: what it shows, its server, and the packets that assistants open as files."""
