$(BUILD)/obj/libpatcher.a: $(call objects,$(wildcard patcher/*.c))
	@rm -f $@
	$(AR) rcs $@ $^
