$(BUILD)/obj/librecord.a: $(call objects,$(wildcard record/*.c))
	@rm -f $@
	$(AR) rcs $@ $^
