sloprobe_layer(slo PUBLIC sloprobe_base PRIVATE protozero SQLite::SQLite3 ZLIB::ZLIB)
sloprobe_embed(sloprobe_slo report_style report/html/style.css)
