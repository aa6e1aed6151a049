sloprobe_layer(slo PUBLIC sloprobe_base PRIVATE nlohmann_json::nlohmann_json SQLite::SQLite3 ZLIB::ZLIB)
