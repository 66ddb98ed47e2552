PRESETS := $(patsubst config/%,$(BUILD)/share/strata/%,$(wildcard config/presets/*.conf))
ALL += $(PRESETS)
INSTALLED += $(PRESETS)

$(BUILD)/share/strata/presets/%: config/presets/%
	@mkdir -p $(@D)
	@cp $< $@

$(BUILD)/obj/libconfig.a: $(call objects,$(wildcard config/*.c))
	@rm -f $@
	$(AR) rcs $@ $^
