MODULE_LIBS_callsites := -ldl
