"""Published exploitabilities in heads-up limit hold'em, as (name, mbb/g, source)."""

PUBLISHED = (
    ("Cepheus, with no abstraction", 0.986, "Bowling et al. 2015"),
    ("CFR-BR, 9,000 buckets a round", 64.82, "Johanson et al. 2013"),
    ("Least exploitable program of the 2010 competition", 135.0, "Johanson et al. 2011"),
    ("Polaris, which beat professionals in 2008", 235.0, "Johanson et al. 2011"),
    ("CFR, 9,000 buckets a round", 282.395, "Johanson et al. 2013"),
    ("Most exploitable measured program of 2010", 422.0, "Johanson et al. 2011"),
    ("Always fold", 750.0, "Johanson et al. 2011"),
)
