"""Exact reinforcement-learning maths.

Each name is imported when it is first used, so that importing the package costs almost nothing.
The stub beside this file is the one list of public names: type checkers read it, and so does this.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
