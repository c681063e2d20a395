T=dict(t0=.15,t1=.5,t2=.7,t3=8.,t4=1.5,t5=.6,t6=1.,cone=1.,need=1.,absorb=.15,base=.25,lands=.8,rough=.03,cap=.3,skew=.6,s1=1.5,s2=4.,drift=1.,fix=1.,left=2.,blur=.05)
