"""How the benchmarks print their results."""

import pandas as pd


def print_table(title: str, table: pd.DataFrame, number: str = "{:.1f}") -> None:
    def text(cell: object) -> str:
        return "" if pd.isna(cell) else number.format(cell) if isinstance(cell, float) else str(cell)

    rows = [["", *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()]
    print(f"\n{title}\n", *(f"| {' | '.join(map(text, row))} |" for row in rows), sep="\n", flush=True)
