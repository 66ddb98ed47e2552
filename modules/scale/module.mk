ALL += $(BUILD)/lib/libstrata-branches.a
INSTALLED += $(BUILD)/lib/libstrata-branches.a

# It goes into other people's programs, and relies on a tail call: no flag of this build applies.
$(BUILD)/lib/libstrata-branches.a: modules/scale/linked/branches.c modules/scale/linked/note.h
	@mkdir -p $(@D) $(BUILD)/obj/scale && rm -f $@
	$(CC) $(LANGUAGE) $(WARNINGS) -fPIC -O2 -c $< -o $(BUILD)/obj/scale/branches.o
	$(AR) rcs $@ $(BUILD)/obj/scale/branches.o
