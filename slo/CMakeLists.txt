sloprobe_layer(slo PUBLIC sloprobe_base PRIVATE SQLite::SQLite3 ZLIB::ZLIB)
