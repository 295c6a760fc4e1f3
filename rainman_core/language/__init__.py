"""What English sentences in a session do: instruct, approve, object, propose.

Everything here is a plain function of text. Patterns only ever see a bounded stretch of it.
"""
