from annotate.services.evaluation import sweeps


def test_a_rows_name_and_button_are_not_squeezed(researcher_page, owner, table, judged_study):
    inputs = [table.counts, judged_study]
    grid = {"measures": ["cosine"], "weights": ["ppmi"], "min_cells": [1, 2]}
    sweeps.run(sweep=sweeps.plan(owner=owner, name="grid", inputs=inputs, **grid), inputs=inputs)
    researcher_page.set_viewport_size({"width": 375, "height": 640})

    researcher_page.goto("/sweeps/grid/")

    button = researcher_page.get_by_role("link", name="Build this table").first.bounding_box()
    assert button["width"] > 2 * button["height"]
