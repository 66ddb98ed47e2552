MODULE_LIBS_checksum := -lxxhash -lm
