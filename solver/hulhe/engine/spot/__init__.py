"""CFR on the rest of a hand, from the start of one round and both players' ranges.

A *node* is one round of betting, on one board and after one entry. Its number is
`board * entries + entry`. A *chance node* is the point just before that round's cards are dealt, so
it is an entry and the board of the round before, which is called the *parent*. It leads to one node
for each deal, and is the unit of work. A *root* is a chance node of the spot's first round.

Hands, or ranks where hands share rows, are cut into *groups* that fill one vector of WIDTH lanes.
"""
