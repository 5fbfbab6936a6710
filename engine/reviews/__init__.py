"""Review mining: appeal elements, critic sentiment and quotations for each item."""
