// Debian's and Ubuntu's libtiff cannot be loaded without the functions of JBIG-KIT, which is under the GPL.
// In the archive it is linked to these instead. They refuse a page with JBIG compression, which is for faxes
// and holds one bit a pixel. None of them uses its arguments, so none are declared.

// Zero would mean success.
enum { kFailed = -1 };

void jbg_dec_init(void) {}
int jbg_newlen(void) { return kFailed; }
int jbg_dec_in(void) { return kFailed; }
const char* jbg_strerror(void) { return "this build leaves out JBIG compression"; }
unsigned long jbg_dec_getsize(void) { return 0; }
unsigned char* jbg_dec_getimage(void) { return 0; }
void jbg_dec_free(void) {}

// voxcast writes no TIFF.
void jbg_enc_init(void) {}
void jbg_enc_out(void) {}
void jbg_enc_free(void) {}
