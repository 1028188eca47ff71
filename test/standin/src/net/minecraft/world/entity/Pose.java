package net.minecraft.world.entity;

public enum Pose {
  STANDING,
  CROUCHING
}
