/* Debian ships hwloc as an archive, but not the libudev that it calls. With these it finds none. */
#include <stddef.h>

#define ABSENT(name)                                                                               \
    void *name(void)                                                                               \
    {                                                                                              \
        return NULL;                                                                               \
    }

ABSENT(udev_new)
ABSENT(udev_unref)
ABSENT(udev_device_new_from_subsystem_sysname)
ABSENT(udev_device_get_property_value)
ABSENT(udev_device_unref)
