"""CFR on a coarse copy of the rest of a hand, for when only its first round's play is wanted.

Suits are forgotten wherever they can no longer make a flush. Hands that are then alike share a
*row*, and boards that are then alike are walked once. Card removal goes by ranks alone. In the last
round a row holds hands of nearly the same strength, and they tie. What this gets wrong differs from
board to board, so little of it is left in the values that the first round sees.

The lanes are entries, so several ways into the first round are solved together. A *block* is a
vector's worth of entries. The *parent* of a board is the board of the round before.
"""
