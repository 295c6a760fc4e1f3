"""A made-up turn of work from which a rule, a fix, a decision and an episode can be learned."""

from rainman.demo.session import ScriptedSession


class Silent(ScriptedSession):
    """Writes the transcript and runs no hook."""

    def hook(self, event: str, **fields: object) -> str:
        return ""


def rule_about(topic: str) -> str:
    return f"Never edit the vendored {topic} files by hand."


def work_on(session: ScriptedSession, topic: str) -> None:
    """`topic` is one word, and sets what is learned apart from that of other sessions."""
    (session.project / f"{topic}.py").write_text(f"rate = row['{topic}']\n")
    command, error = f"pytest tests/test_{topic}.py", f"KeyError: '{topic}'"
    failure = f"E       {error}\nFAILED tests/test_{topic}.py::test_rate - {error}\n1 failed in 1s"
    session.user(f"The {topic} totals are wrong, please fix that. {rule_about(topic)}")
    session.shell(command, failure, failed=True)
    session.edit(f"{topic}.py", f"row['{topic}']", f"row.get('{topic}', 0)")
    session.shell(command, "3 passed in 1s")
    session.reply(
        f"Fixed. The root cause was that old rows lack the {topic} column entirely, so the rate"
        f" lookup in {topic}.py failed on them. It now falls back to zero."
    )
    session.user(f"Remember that the {topic} service runs on port 6543")
    session.reply("Noted.")


def change_of_mind(session: ScriptedSession) -> None:
    """Overrules a rule about tabs, and corrects the port that `work_on` gave for "quokka"."""
    session.user("From now on, never use tabs to indent.")
    session.reply("Understood.")
    session.user("No, that's wrong. The quokka service runs on port 7654.")
    session.reply("Thanks, noted.")
