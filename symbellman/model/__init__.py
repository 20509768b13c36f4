"""Frozen, validated descriptions of a problem: the MDP, a policy, the chain that they make."""
