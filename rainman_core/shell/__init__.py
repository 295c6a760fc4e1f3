"""What a shell command ran, how it went, and which error it met. Hooks import all of this."""
