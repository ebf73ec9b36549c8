"""Each operation's options, with their defaults, limits and help.

An operation is a dataclass, and each field is one option. The field's type says what it takes:

    top: int = option(100, "Tails to keep.", least=1)
    counts: Counts | None = option(None)              stored work, given by its name
    tables: Sequence[Table] = option((), flag="table")    --table A --table B
    guide: Path | None = option(None)                 a file, uploaded in a form

A command, a form or an API schema lists what it offers, as `options_of(Sample)`. A service makes
`Sample(**given)`, which fills in the defaults and checks the limits. `simcore.options.Option`
lists all that can be said about an option.
"""
