"""Counter-strategies: beating one opponent while staying hard to beat."""
