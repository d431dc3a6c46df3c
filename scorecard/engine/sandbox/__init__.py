"""Where probes and trials run: a throwaway layer at the workspace's path, from which nothing real can be reached."""
