"""Keep the attributes on a step's path quick to read."""


def settle(instance: object) -> None:
    """CPython 3.11 reads them two or three times slower once `vars` has been called, until the dict is a new one."""
    object.__setattr__(instance, "__dict__", {**vars(instance)})
