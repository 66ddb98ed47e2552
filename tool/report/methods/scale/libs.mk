TOOL_LIBS += -lm -ldl
