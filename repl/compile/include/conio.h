/* Stands in for Windows' console header, so that whole programs load. Host code is never run. */
#pragma once

int getch(void);
int getche(void);
int kbhit(void);
int _getch(void);
int _getche(void);
int _kbhit(void);
void clrscr(void);
