"""Plain names for the labels of dependency relations.

A relation has two names. The first reads from the governor to its dependent (eat: "has the
object" apple), and the second the other way (apple: "object of" eat).
"""

Names = tuple[str, str]


def of_role(role: str) -> Names:
    return f"has the {role}", f"{role} of"


def _roles(labels_by_role: dict[str, str]) -> dict[str, Names]:
    return {
        label: of_role(role) for role, labels in labels_by_role.items() for label in labels.split()
    }


_MODIFIED = ("modified by", "modifies")
_COORDINATED = ("and/or, before", "and/or, after")
_BY_A_PHRASE = ("modified by the phrase", "phrase modifying")

# Universal Dependencies, with the older labels of Stanford's and spaCy's parsers beside them.
UNIVERSAL: dict[str, Names] = {
    **dict.fromkeys(["amod", "advmod", "compound", "compound:nn", "nn", "compmod"], _MODIFIED),
    **dict.fromkeys(["nmod", "obl", "prep"], _BY_A_PHRASE),
    "conj": _COORDINATED,
    "flat": ("in a name or title, before", "in a name or title, after"),
    "flat:name": ("in a name, before", "in a name, after"),
    "flat:foreign": ("in a foreign phrase, before", "in a foreign phrase, after"),
    "fixed": ("in a fixed expression, before", "in a fixed expression, after"),
    "compound:svc": ("in a serial verb, before", "in a serial verb, after"),
    "list": ("in a list, before", "in a list, after"),
    "goeswith": ("part of a split word, before", "part of a split word, after"),
    "appos": ("has the apposition", "in apposition to"),
    "parataxis": ("has the loosely joined clause", "in a clause loosely joined to"),
    "orphan": ("in an ellipsis, has the dependent", "in an ellipsis, depends on"),
    "reparandum": ("corrects", "corrected by"),
    "dep": ("has the dependent", "depends on"),
    **_roles(
        {
            "subject": "nsubj",
            "passive subject": "nsubj:pass nsubjpass",
            "subject (with a copula)": "nsubj:cop",
            "outer subject": "nsubj:outer",
            "subject clause": "csubj",
            "passive subject clause": "csubj:pass csubjpass",
            "object": "obj dobj",
            "indirect object": "iobj dative",
            "oblique object": "obl:arg",
            "patient": "obl:patient",
            "agent": "obl:agent nmod:agent agent",
            "complement clause": "ccomp",
            "open complement": "xcomp",
            "subject complement": "attr acomp",
            "object complement": "oprd",
            "adposition's complement": "pobj pcomp",
            "possessor": "nmod:poss det:poss poss",
            "genitive object": "nmod:gobj",
            "genitive subject": "nmod:gsubj",
            "descriptor": "nmod:desc",
            "time expression": "obl:tmod nmod:tmod advmod:tmod tmod",
            "place expression": "obl:lmod nmod:lmod advmod:lmod",
            "bare noun modifier": "obl:unmarked nmod:unmarked obl:npmod nmod:npmod npadvmod",
            "modifying clause": "acl partmod infmod",
            "relative clause": "acl:relcl advcl:relcl relcl rcmod",
            "adverbial clause": "advcl",
            "number": "nummod num",
            "determiner": "det",
            "classifier": "clf",
            "adposition": "case",
            "particle": "compound:prt prt",
            "light verb's complement": "compound:lvc",
            "auxiliary": "aux",
            "passive auxiliary": "aux:pass auxpass",
            "copula": "cop",
            "subordinating word": "mark",
            "conjunction": "cc",
            "expletive": "expl",
            "vocative": "vocative",
            "dislocated word": "dislocated",
            "discourse word": "discourse intj",
            "punctuation mark": "punct",
        }
    ),
}

# The parser of Piitulainen (2011), table 3.5. Its attr and cc differ from those above.
FUNCTIONAL: dict[str, Names] = {
    "attr": _MODIFIED,
    "cc": _COORDINATED,
    **_roles(
        {
            "main word": "main",
            "subject": "subj",
            "object": "obj",
            "subject complement": "comp",
            "dative object": "dat",
            "object complement": "oc",
            "time expression": "tmp",
            "duration": "dur",
            "manner": "man",
            "location": "loc",
            "source": "sou",
            "goal": "goa",
            "quantifier": "qn",
            "postmodifier": "mod",
        }
    ),
}


def names_of(label: str, known: dict[str, Names]) -> Names:
    """Name a label by its longest known start. The rest is a subtype or an adposition."""
    parts = label.split(":")
    for size in range(len(parts), 0, -1):
        if names := known.get(":".join(parts[:size]).lower()):
            break
    else:
        return of_role(f"“{label}” dependent")
    if not (rest := ", ".join(parts[size:])):
        return names
    if names == _BY_A_PHRASE:
        return f"modified by the {rest}-phrase", f"{rest}-phrase modifying"
    return f"{names[0]} ({rest})", f"{names[1]} ({rest})"
