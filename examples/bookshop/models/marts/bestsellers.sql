---
description: Titles ranked by copies sold, within their genre.
tags: [dashboard]
materialization: table
---
WITH sold AS (
    SELECT book_id, SUM(copies) AS copies
    FROM smelt.core.daily_book_sales
    GROUP BY book_id
)

SELECT
    b.book_id,
    b.title,
    b.genre,
    sold.copies,
    RANK() OVER (PARTITION BY b.genre ORDER BY sold.copies DESC) AS place_in_genre
FROM sold
JOIN smelt.sources.raw.books AS b USING (book_id)
