"""Charges a card."""


def charge(cents): ...
