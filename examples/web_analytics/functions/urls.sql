-- A page is the same page in any letter case, and with any query string.
smelt.define page_of(url: Expr<Text>) -> Expr<Text> AS (lower(split_part(url, '?', 1)))
