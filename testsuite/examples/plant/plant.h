struct valve {
    int open;
    int wear;
};

extern int level;

void fill(int n);
void drain(int n);
int clamp(int amount);
void turn(struct valve *v, int open);
