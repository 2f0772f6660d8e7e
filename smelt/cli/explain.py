import click


@click.command()
def explain() -> None:
    """Show what models guarantee, or what a change shifts."""
