$(BUILD)/obj/libconfig.a: $(call objects,$(wildcard config/*.c))
	@rm -f $@
	$(AR) rcs $@ $^
