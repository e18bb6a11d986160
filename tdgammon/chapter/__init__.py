"""A textbook chapter's algorithms, from a maze to TD-Gammon. They are plain on purpose.

Action u in state x gives reward r and next state y. γ is the discount and η the step size.
"""
