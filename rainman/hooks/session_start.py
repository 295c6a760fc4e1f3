"""The SessionStart hook under the name that rainman-memory wrote into its users' settings."""

from rainman_hooks.main import main

if __name__ == "__main__":
    main("SessionStart")
