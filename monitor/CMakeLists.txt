sloprobe_layer(monitor PUBLIC sloprobe_prober PRIVATE nlohmann_json::nlohmann_json)
