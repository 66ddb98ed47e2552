MODULE_LIBS_inject := -ldl
