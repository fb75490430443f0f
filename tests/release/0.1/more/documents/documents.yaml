tickets: exports/tickets.csv
