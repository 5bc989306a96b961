"""`hulhe model`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table, shown_progress
from hulhe.storage.files import check_output


def model(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Hand histories, or folders.")],
    player: Annotated[
        str | None, Option(metavar="NAME", help="Whose actions to predict. [default: everyone's]")
    ] = None,
    game: Annotated[str, Option("--game", metavar="GAME", help="ACPC logs' rules.")] = "holdem",
    test: Annotated[float, Option(help="The share of hands, the latest, to score on.")] = 0.2,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the model.")] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Train predictors of players' actions, and score them on later hands."""
    if output:
        check_output(output, files, game)
    with shown_progress() as progress:
        trained = hulhe.model(
            *files,
            player=player,
            game=game,
            test=test,
            seed=seed,
            threads=threads,
            progress=progress,
        )
    if output:
        trained.save(output)
    if as_json:
        print_json(trained.scores | {"file": output and str(output)})
    else:
        _show(trained.scores, output)


def _show(scores: dict[str, Any], output: Path | None) -> None:
    best = min(scores["log_loss"], key=scores["log_loss"].get)
    rows = [["Predictor", "Accuracy", "Log loss", *map(str.capitalize, scores["by_round"][best])]]
    for name, accuracy in scores["accuracy"].items():
        rounds = ("-" if hit is None else f"{hit:.1%}" for hit in scores["by_round"][name].values())
        rows.append([name, f"{accuracy:.1%}", f"{scores['log_loss'][name]:.3f}", *rounds])
    print_table(rows, right=range(1, 7))
    print(f"\nWhat {best} predicted, across, and what was played, down. --json has the others.")
    played = zip(scores["classes"], scores["confusion"][best], strict=True)
    confusion = [[name, *(f"{count:,}" for count in counts)] for name, counts in played]
    print_table([["", *scores["classes"]], *confusion], right=range(1, 5))
    strength = "too few cards were shown to predict it"
    if errors := scores["strength"]:
        strength = (
            f"root mean square error {errors['error']:.3f}, "
            f"against {errors['constant_error']:.3f} for a constant guess"
        )
    print()
    totals = [
        ("Hands", f"{scores['hands']:,}, and {scores['skipped']:,} skipped"),
        ("Decisions", f"{scores['trained_on']:,} to train, {scores['scored_on']:,} to score"),
        ("Hand strength", strength),
    ]
    print_table([*totals, ("Saved", str(output))] if output else totals)
