"""`tonearm demo`."""

import typer

app = typer.Typer()


@app.command(rich_help_panel="Server")
def demo() -> None:
    """Enrol the samples in a throwaway catalog, identify a noisy clip, name its films and analyse the piece."""
    from tonearm.demo import show

    show()
