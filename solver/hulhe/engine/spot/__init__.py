"""CFR on the rest of a hand, from the start of one round and both players' ranges.

A *node* is a board and an entry, and is numbered `board * entries + entry`. Its *stem* is the board
before it and the same entry, so the nodes of a stem differ only in the cards just dealt. A *root*
is a stem of the first round. Hands, and ranks that share rows, are cut into *groups* of WIDTH.
"""
