MODULE_LIBS_types := -ldw -lelf -lz
