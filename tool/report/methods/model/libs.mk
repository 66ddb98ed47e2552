TOOL_LIBS += -lm
