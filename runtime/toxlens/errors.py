"""Errors whose message is written for the user."""


class ToxlensError(Exception):
    """Bad input or a bad set-up; the command line prints the message and exits with 2."""


class ModelNotFoundError(ToxlensError):
    """The name or folder does not identify exactly one bundle."""


class BundleError(ToxlensError):
    """The bundle is there, but is damaged or cannot be run by this version."""


class NotTextError(ToxlensError, TypeError):
    """Something other than a string was given to score."""


class TextTooLongError(ToxlensError, ValueError):
    """A text is over `limits.MAX_TEXT_CHARS`."""
