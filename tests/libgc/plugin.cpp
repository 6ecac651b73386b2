// Static data that joins the roots only when a test loads it.

extern "C" {
void* plugin_words[1000];
}
