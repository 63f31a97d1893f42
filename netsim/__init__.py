"""Find out what can be learned about a hidden network from the signals on it.

The public names are listed in ``__init__.pyi``. Each is imported on first use, so that
``netsim --help`` loads no numerical library and a worker loads no plotting library.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
