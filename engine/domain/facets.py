"""QBook's six appeal elements, divided into facets that give a direction, such as slow pace."""

ELEMENTS: dict[str, tuple[str, ...]] = {
    "characters": ("complex", "likeable", "flawed", "quirky", "ensemble"),
    "pace": ("fast", "slow"),
    "storyline": ("twisty", "intricate", "simple", "action-packed", "character-driven", "sweeping"),
    "tone": (
        "dark", "light", "funny", "serious", "uplifting", "bleak",
        "moving", "tense", "frightening", "romantic", "thoughtful",
    ),
    "style": ("lyrical", "spare", "witty", "stylish", "gritty", "accessible", "dense", "offbeat"),
    "frame": ("historical", "futuristic", "magical", "urban", "rural", "wartime", "school"),
}  # fmt: skip

FACETS = tuple(facet for facets in ELEMENTS.values() for facet in facets)
ELEMENT_BY_FACET = {facet: element for element, facets in ELEMENTS.items() for facet in facets}

OPPOSITE_FACETS = (
    ("fast", "slow"),
    ("intricate", "simple"),
    ("dark", "light"),
    ("funny", "serious"),
    ("uplifting", "bleak"),
    ("lyrical", "spare"),
    ("accessible", "dense"),
    ("historical", "futuristic"),
    ("urban", "rural"),
)
