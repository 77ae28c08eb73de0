# The demangler comes from g++'s static support library, so that no C++ library loads at start-up.
LIBS += -lsupc++
