MODULE_LIBS_check := -lxxhash
