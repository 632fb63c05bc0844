// Stands in for the driver's DCMI library, with the signatures of dcmi_interface_api.h.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

struct Ecc {
    int enabled;
    unsigned corrected, uncorrected, further[6];
};

struct Pcie {
    unsigned ids[4];
    int domain;
    unsigned bus, device, function;
    unsigned char reserved[32];
};

static bool is_named(const char* variable, int id) {
    return std::getenv(variable) && std::atoi(std::getenv(variable)) == id;
}

// The first process to ask about a card finds it fresh.
static bool was_asked_before(int id) {
    const std::string mark = std::getenv("FAKE_LOG") + ("." + std::to_string(id));
    const bool found = access(mark.c_str(), F_OK) == 0;
    std::fclose(std::fopen(mark.c_str(), "a"));
    return found;
}

static int write_text(void* text, unsigned room, const char* value) {
    return std::snprintf(static_cast<char*>(text), room, "%s", value), 0;
}

static int health(int id, unsigned* code) {
    return *code = is_named("FAKE_ALARM", id) ? 2 : 0, is_named("FAKE_MUTE", id) ? -8255 : 0;
}
static int ecc(int id, int memory, Ecc* counts) {
    *counts = {1, 3, is_named("FAKE_DECAYS", id) && was_asked_before(id), {}};
    return memory != 2;
}
static int pcie(int id, Pcie* address) { return *address = {{}, 0, 0xc1u + id, 0, 0, {}}, 0; }
static int firmware(int component, unsigned char* text, unsigned room) {
    return component != 18 || write_text(text, room, "7.7.0");
}
static bool lacks_v2() {
    return std::string(std::getenv("FAKE_SOC")).find("950") == std::string::npos;
}

extern "C" {
int dcmi_init() { return !lacks_v2(); }
int dcmi_get_driver_version(char* text, unsigned room) { return write_text(text, room, "25.2.0"); }
int dcmi_get_card_id_device_id_from_logicid(int* card, int* chip, unsigned id) {
    return *card = 100 + id, *chip = 0, 0;
}
int dcmi_get_device_health(int card, int, unsigned* code) { return health(card - 100, code); }
int dcmi_get_device_temperature(int card, int, int* degrees) { return *degrees = card - 60, 0; }
int dcmi_get_device_ecc_info(int card, int, int memory, Ecc* counts) {
    return ecc(card - 100, memory, counts);
}
int dcmi_get_device_pcie_info_v2(int card, int, Pcie* address) { return pcie(card - 100, address); }
int dcmi_get_device_component_static_version(int, int, int part, unsigned char* text,
                                             unsigned room) {
    return firmware(part, text, room);
}

int dcmiv2_init() { return lacks_v2(); }
int dcmiv2_get_driver_version(char* text, unsigned room) {
    return write_text(text, room, "25.2.0");
}
int dcmiv2_get_device_health(int id, unsigned* code) { return health(id, code); }
int dcmiv2_get_device_temperature(int id, int* degrees) { return *degrees = 40 + id, 0; }
int dcmiv2_get_device_ecc_info(int id, int memory, Ecc* counts) { return ecc(id, memory, counts); }
int dcmiv2_get_device_pcie_info(int id, Pcie* address) { return pcie(id, address); }
int dcmiv2_get_device_component_static_version(int, int part, unsigned char* text, unsigned room) {
    return firmware(part, text, room);
}
}
